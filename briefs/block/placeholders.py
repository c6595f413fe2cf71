"""The empty block, and how to tell that some of it, or of another template, was left in."""

import re

TEMPLATE = """\
<a short title>

SPEC: <what should happen>

CURRENT: <what actually happens>

GAP:
- <what is missing or wrong>

FIXES:
- <what this change does> (G1)

OUT OF SCOPE:
- <what can wait, or none>
"""

_OURS = re.compile("|".join(re.findall("<.*>", TEMPLATE)).replace(" ", r"\s+") + r"|§ ?<[\w .]{1,30}>", re.IGNORECASE)
_CODE = re.compile(r"(```|~~~).*?(?:\1|$)|`[^`\n]*`", re.DOTALL)
_WORDS = r"[^\W\d_][\w\t ,.'’/?…:;()§–—-]{0,120}"
_TAGS = "a|b|br|button|dialog|div|form|hr|i|iframe|img|input|li|p|script|select|span|svg|table|td|textarea|tr|ul|video"
_ANGLED = rf"<(?!(?:{_TAGS})(?: \w+)? ?/?>|\w+:/|[^>]*/>){_WORDS}>"
_STAND_IN = r"(?:todo|tbd|tbc|fixme)(?:[:：] ?(?:fill|write|add|describe) (?:this|me|it|in)\b.{0,40})?"
_WHOLE = re.compile(
    rf"(?:§[^:\n]{{0,60}}: )?[*_\"“]{{0,2}}(?:{_ANGLED}|\[{_WORDS}\]|\{{\{{? ?{_WORDS}\}}\}}?|<!--[^>]*-->|{_STAND_IN}"
    r"|[<\[](?:\.\.\.|…)[>\]]|x{3,}|\?+|\.{3,}|…|_{3,}|to be (?:done|decided|determined|written)|fill (?:this |me )?in"
    r"|placeholder|lorem ipsum.*|_?no response)[*_\"”]{0,2}\.?",
    re.IGNORECASE,
)
_PROMPT = re.compile(
    r"^<(?:what|describe|insert|list|explain|quote|paste) [^<>=\n]{1,120}>$", re.IGNORECASE | re.MULTILINE
)


def left_in(text: str) -> tuple[int, str] | None:
    """The first placeholder, and how many lines into the text it is.

    Amid real words only the template's own prompts count, since `<name>` or "TODO" may be what the brief is about.
    """
    if len(text) < 1000 and _WHOLE.fullmatch(text):
        return 0, text
    if "<" not in text:
        return None
    prose = _CODE.sub(lambda code: "`" + "\n" * code[0].count("\n"), text)
    found = _OURS.search(prose) or _PROMPT.search(prose)
    return (prose.count("\n", 0, found.start()), found[0]) if found else None
