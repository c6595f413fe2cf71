"""How much text the parser takes."""

MAX_BYTES = 256 * 1024
MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_ITEMS = 200

BRIEF_TOO_LARGE = f"The brief is over the limit of {MAX_BYTES // 1024} KB. Shorten it, or split it into several."
FILE_TOO_LARGE = f"The text is over the limit of {MAX_FILE_BYTES // 1024**2} MB for a file of briefs. Split it."


def exceeds(text: str, limit: int) -> bool:
    return len(text) > limit or len(text.encode(errors="surrogatepass")) > limit
