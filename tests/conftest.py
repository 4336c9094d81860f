import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def no_lessons_of_the_user(tmp_path_factory):
    os.environ["MBSP_HOME"] = str(tmp_path_factory.mktemp("home"))
