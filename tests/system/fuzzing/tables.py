"""Valid files for each importer to start from. Everything in them is invented."""


def _sheets(**tables):
    def rows(table):
        lines = [[cell.strip() for cell in line.split(";")] for line in table.strip().splitlines()]
        return [line + [""] * (len(lines[0]) - len(line)) for line in lines]

    return {name: rows(table) for name, table in tables.items()}


SITES = [
    _sheets(
        sites="""
        reference; name; address; city; postcode; kind; risk; latitude; longitude; contact; team
        007; Lakeview Bakery; 14 Canal Street; Inventon; 01234; Bakery; High; 41.9; -87.6; Jo; East
        008; Copper Kettle Café; 88 Mill Lane; Inventon; 01235; Café; Low; 41,8; -87,5; Lee
        009; Harbour Noodles; 3 Quay Road; Inventon; 01234; Restaurant; Low
        """
    ),
    _sheets(
        sites="""
        DBA Name; License #; Building; Street; Location; Inspection Date; Seats
        Lakeview Bakery; 11; 14; Canal Street; (41.9, -87.6); 03/14/2024; 20
        Lakeview Bakehouse; 11; 14; Canal Street; (41.9, -87.6); 05/01/2025; 24
        Harbour Noodles; 0; 3; Quay Road; POINT (-87.5 41.8); 12/31/2023; 60
        """
    ),
]
HISTORY = [
    _sheets(
        history="""
        Inspection ID; DBA Name; License #; Address; Inspection Date; Results; Violations
        1; Lakeview Bakery; 11; 14 Canal Street; 03/14/2024; Fail; 3. MICE - Comments: Seen | 4. ICE
        2; Lakeview Bakery; 11; 14 Canal Street; 03/21/2024; Pass
        3; Harbour Noodles; 12; 3 Quay Road; 12/31/2023; No Entry
        """
    ),
    _sheets(
        history="""
        name; address; date; purpose; score; violation; citation; severity; comment; corrected
        Kettle; 88 Mill Lane; 2024-03-14T10:00:00; Routine; 81; Mice; 4L; Critical; Seen; yes
        Kettle; 88 Mill Lane; 2024-03-14T10:00:00; Routine; 81; Dirt; 10F; Minor; Floor; no
        Noodles; 3 Quay Road; 2023-12-31T16:30:00; Complaint; 100
        """
    ),
]
PEOPLE = [
    _sheets(
        people="""
        name; roles; teams; password
        Joe Sample; inspector; East; a first password
        Zoë Specimen; supervisor, it; East, West
        Kim Example
        """
    )
]
CHECKLISTS = [
    _sheets(
        questions="""
        section; question; citation; severity; points; days to correct; standard comments
        Staff; A person is in charge; 2-101; major; 2; 0; Nobody was. | Nobody knew.
        Food; Cold food is cold; 3-501; critical; 3; 10
        """
    ),
    _sheets(
        survey="""
        type; name; label; label::French; relevant; calculation; default; parameters; choice_filter
        begin group; kitchen; Kitchen; Cuisine
        integer; count; How many?; Combien ?; ; ; 2
        range; heat; Heat; Chaleur; ${count} > 0; ; ; start=0 end=10 step=2
        select_one floors; floor; Floor of ${count}; Étage; ; ; up
        select_multiple floors or_other; seen; Seen; Vu; ; ; ; randomize=true; name != ${floor}
        end group
        begin repeat; rooms; Rooms; Pièces
        decimal; size; Size; Taille
        date; day; Day; Jour; ; ; today()
        end repeat
        calculate; total; ; ; ; sum(${size})
        """,
        choices="""
        list_name; name; label; compliance
        floors; up; Upstairs; compliant
        floors; down; Downstairs; not compliant
        """,
        settings="""
        form_id; form_title; version; default_language
        kitchen; Kitchen; 3; English
        """,
    ),
]
#: Headings and values that the files above lack.
WORDS = (
    *("required", "constraint", "constraint_message", "repeat_count", "appearance", "trigger"),
    *("hint", "read_only", "position", "notes", "result", "first name", "last name", "email"),
    *("time", "datetime", "geopoint", "note", "image", "rank floors", "start", "acknowledge"),
    *("select_one_from_file file.csv", "${total}", "${rooms}", "step=0", "start=1e308", "Total"),
    *("45000", "20240314", "14 March 2024", "Mar-24", "1710410400000", "imminent", "admin"),
)
