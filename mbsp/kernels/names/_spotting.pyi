TYPES: list[str]  # the entity types that are names
