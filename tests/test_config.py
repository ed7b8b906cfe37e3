import pytest

from cervello_tui.config import Config, load_config
from cervello_tui.domain.errors import CervelloError


def test_a_file_as_people_save_it(user_config):
    user_config.write_bytes(b'\xef\xbb\xbf\r\nFail_On = "Minor"\r\n\r\nmax_cost = 2\r\nexclude = ["gen/"]\r\n')
    assert load_config() == Config(fail_on="minor", max_cost=2.0, exclude=("gen/",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('modle = "x"', "`modle`: not a setting"),
        ('theme = "blue"', "not one of dark, light"),
        ('exclude = "gen/"', "Expected `array`, got `str` - at `exclude`"),
        ("exclude = ['vendor\\']", "`vendor.` is not a .gitignore pattern"),
        ('exclude = ["[z-a]"]', "is not a .gitignore pattern"),
        ("max_cost = nan", "not a number from 0 up"),
        ("model = ", "not valid TOML"),
        ("exclude = " + "[" * 5000, "not valid TOML"),
        ("#" * 2_000_000, "larger than 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_named(user_config, text, cause):
    user_config.write_text(text)
    with pytest.raises(CervelloError, match=cause):
        load_config()


def test_a_repository_cannot_take_back_the_user_s_exclusions():
    assert Config(exclude=("private/",)).rules_with(b'exclude = ["!private/"]').exclude == ("!private/", "private/")
