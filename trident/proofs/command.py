"""The script that runs one test through a project's `test_one`."""

import re
import shlex

# The test's name reaches the script only in this variable.
VARIABLE = "TRIDENT_TEST"
PLACEHOLDER = "{test}"
MAX_NAME = 500
SECONDS_FOR_A_TRY = 600
# The script's own statuses. A test that ends with one of them only fails to prove anything.
TIMED_OUT, FLAKY = 124, 199

# A test that tosses a coin must not pass for a proof, so it is run three times, and up to eight while that is quick.
# A slow one is run twice. Only the first output is shown, unless a later try ends differently.
# macOS has no `timeout`, so there only the project's deadline ends a test that hangs.
_TRIES = f"""\
exec 2>&1
limited=; ! command -v timeout >/dev/null || limited="timeout -k 5 {SECONDS_FOR_A_TRY}"
once() {{ $limited bash -e -o pipefail -c "$command"; }}
first=0; once || first=$?
[ $first != {TIMED_OUT} ] || exit $first
for try in 2 3 4 5 6 7 8; do
  status=0; output=$(once 2>&1) || status=$?
  if [ $((status == 0)) != $((first == 0)) ] || [ $status = {TIMED_OUT} ]; then
    printf '\\n[Try %s ended with status %s, and the first with %s]\\n%s\\n' $try $status $first "$output"
    exit {FLAKY}
  fi
  [ $SECONDS -lt $((try == 2 ? 120 : 3)) ] || break
done
exit $first
"""

_QUOTED = re.compile(r"""(?P<shell>\b(?:ba|da|z)?sh +-\w*c +|\beval +)?(?P<text>'[^']*'|"(?:\\.|[^"\\])*")|\{test}""")


def script(test_one: str) -> str:
    return f"command={shlex.quote(one_try(test_one))}\n{_TRIES}"


def one_try(test_one: str) -> str:
    """Without a placeholder, the name is the command's last argument."""
    command = test_one if PLACEHOLDER in test_one else f"{test_one.rstrip()} {PLACEHOLDER}"
    return _QUOTED.sub(_with_variable, command)


def is_a_name(test: str) -> bool:
    """Runners take `-x` for an option and `@x` for a file of options."""
    return 0 < len(test) <= MAX_NAME and test.isprintable() and not test.startswith(("-", "@", "+"))


def _with_variable(match: re.Match[str]) -> str:
    """However the placeholder is quoted, the name stays one word, also in a script for an inner shell."""
    text, value = match["text"], f"${{{VARIABLE}}}"
    if not text:
        return f'"{value}"'
    if PLACEHOLDER not in text:
        return match[0]
    single = text.startswith("'")
    if match["shell"]:
        inner = _QUOTED.sub(_with_variable, shlex.split(text)[0])
        expanded = not single and re.search(r"[$`]", text)  # The outer shell must still fill in its part.
        return match["shell"] + (text.replace(PLACEHOLDER, f'\\"\\{value}\\"') if expanded else shlex.quote(inner))
    return text.replace(PLACEHOLDER, f"'\"{value}\"'" if single else value)
