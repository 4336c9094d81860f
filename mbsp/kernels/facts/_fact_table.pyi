"""The tables `facts` and `extras` of a block, with the text of each phrase."""

ROLES: list[str]
