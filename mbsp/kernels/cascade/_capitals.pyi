STYLES: list[str]  # the values of the feature `style`
PLACES: list[str]  # the values of the feature `place`
