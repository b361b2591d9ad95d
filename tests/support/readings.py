"""An invented checklist with a table of readings and a list of units."""

SURVEY = """
type             | name     | label               | appearance | required | parameters
begin group      | holding  | Holding             |            |          |
compliance       | cold     | Cold food is cold   |            |          |
compliance       | hot      | Hot food is hot     |            |          |
compliance       | strength | Sanitiser is right  |            |          |
integer          | water    | Water at the sink   |            |          | min=85 unit=°F
end group        |          |                     |            |          |
begin repeat     | temps    | Temperatures        | table      |          |
text             | food     | Food                |            | yes      |
text             | place    | Place               |            |          |
select_one state | state    | State               |            | yes      |
decimal          | temp     | Reading             |            | yes      | by=state unit=°F
end repeat       |          |                     |            |          |
begin repeat     | units    | Units               | list       |          |
text             | unit     | Unit                |            | yes      |
compliance       | alarm    | The alarm sounds    |            |          |
compliance       | heat     | The heating works   |            |          |
end repeat       |          |                     |            |          |
"""
CHOICES = """
list_name | name     | label        | min | max | finding  | unit
state     | cold     | Cold holding |     | 41  | cold     |
state     | hot      | Hot holding  | 135 |     | hot      |
state     | cooling  | Cooling      |     |     |          |
state     | chlorine | Bleach       | 50  | 100 | strength | ppm
"""
