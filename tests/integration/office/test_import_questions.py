"""An import's questions, asked and answered by command."""

REGISTER = """\
Licence,Name,Address,Date,Result,Seen,Severity,Owner
7,Rose,1 Mill Lane,2024-03-14,Partly compliant,Mice,A,Jo
7,Rose,1 Mill Lane,2024-03-14,Partly compliant,Mud,Low,Jo
7,Rose,1 Mill Lane,2024-03-21,Pass,,,Jo
"""


def test_an_import_changes_nothing_until_its_questions_are_answered(ada, saved):
    command = ["history", "import", saved(REGISTER), "--ignore", "owner"]
    wanted = {"violation=Seen", "Partly compliant=conditional", "A=critical"}
    while (ran := ada.run(*command)).status:
        assert (ran.error["code"], ada("sites", "list")) == ("columns", [])
        for question in ran.json["questions"]:
            (options,) = (a["options"] for a in question["answers"] if a["options"][1] in wanted)
            assert question["text"] in ran.stderr and options[1] in ran.stderr
            wanted.remove(options[1])
            command += options
    assert (wanted, ran.json["created"], ran.json["findings"]) == (set(), 2, 2)
    assert [each["use"] for each in ran.json["column_accounts"]] == ["field"] * 7 + ["ignored"]
    assert "ignored: as you chose" in ada.text(*command, "--dry-run")
    assert "not a verdict" in ada.refused(*command, "--result", "Pass=fine")["message"]
    assert "critical" in ada.refused(*command, "--severity", "A=bad", status=2)["message"]
