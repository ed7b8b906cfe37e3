"""Which of ruff's rules find defects. Style, and rules that mostly fire on sound code, are left out."""

from cervello_tui.domain.finding import Category, Severity

_GROUPS: tuple[tuple[Category, Severity, str], ...] = (
    # The line raises, or does not compile.
    ("logic", "major", "F407 F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 F621 F622 F633 F701 F702 F704"),
    ("logic", "major", "F706 F707 F821 F822 F823 PLE0100 PLE0101 PLE0115 PLE0117 PLE0118 PLE0237 PLE0241 PLE0604"),
    ("logic", "major", "PLE0605 PLE1132 PLE1142 PLE1300 PLE1307 PLE1507 PLE1700 PLW0245 PLW1501 RUF016 LOG001"),
    ("boundary", "major", "PLE0643"),
    ("api_contract", "major", "PLE0302 PLE0303 PLE0304 PLE0305 PLE0307 PLE0308 PLE0309 PLE1519 PLE1520"),
    # The line runs, and does something else than it says.
    ("logic", "major", "F601 F602 F631 F632 F634 B002 B003 B031 B035 PLW0129 PLW0177 PLW2101 RUF060 RUF064 T100"),
    ("logic", "major", "YTT101 YTT102 YTT103 YTT201 YTT203 YTT204 YTT301 YTT302 YTT303 ASYNC105"),
    ("logic", "minor", "F504 F522 F523 F811 B005 B006 B015 B032 B039 PIE794 PLE1205 PLE1206 PLW0128"),
    ("logic", "minor", "PLW1507 RUF008 RUF024 RUF026 RUF032 RUF034"),
    ("error_handling", "major", "F901 B012 B016 B029 B030 PLW0133 PLW0711"),
    ("error_handling", "minor", "B025"),
    ("concurrency", "major", "ASYNC210 ASYNC212 ASYNC221 ASYNC222 ASYNC250 ASYNC251"),
    ("concurrency", "minor", "ASYNC100 RUF006"),
    ("resource", "minor", "S113"),
    ("tests", "major", "PGH005"),
    ("security", "major", "S201 S323 S501 S502 S505 S506 S507 S602 PLE2502"),
    ("security", "minor", "S202 S306 S307 S608"),
)
RULES: dict[str, tuple[Category, Severity]] = {
    code: (category, severity) for category, severity, codes in _GROUPS for code in codes.split()
}
#: Tests do these things on purpose: they compare inside `raises`, trust their own input, and wait for nobody.
NOT_IN_TESTS = ("S", "B006", "B015", "F811", "RUF006", "ASYNC")
