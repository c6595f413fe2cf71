"""Names that mean the same in any repository."""

import builtins
import re
import sys


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE = _words(
    "py pyi pyx js jsx mjs cjs ts tsx mts vue svelte astro go rs rb java kt kts scala swift c h cc cpp cxx hpp hh cs "
    "php ex exs erl hs ml lua pl pm dart clj zig sh bash ps1 m mm r jl groovy"
)
DOCUMENTS = _words("md markdown mdx rst txt text")
# Files that people edit, but which a program may as well read, write or serve.
DATA = DOCUMENTS | _words("html htm css scss less json yaml yml toml ini cfg conf xml sql proto tf adoc jinja j2 erb")
BINARY = _words(
    "png jpg jpeg gif webp avif ico bmp tif tiff svg pdf zip gz tgz bz2 xz zst jar whl so dll dylib exe bin o a class "
    "pyc mo woff woff2 ttf otf eot mp3 mp4 wav ogg webm mov sqlite sqlite3 db wasm map"
)
SERVED = DATA | BINARY | _words("js mjs php")
DOMAINS = _words("com org net io dev app ai co edu gov info me us uk de fr eu cloud local test example internal")
USUAL_FOLDERS = _words("src lib app apps pkg internal cmd test tests spec doc docs scripts")

TESTS = re.compile(r"(?:^|[/_.])(?:tests?|specs?|testing|fixtures|examples?)[/_.]")
GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|dist-packages|__pycache__|\.git|\.?venv|vendor|dist|build|target|out|tmp"
    r"|coverage|generated|\.next|\.cache)/|[._-](?:min|bundle|generated|gen|pb|pb2|pb2_grpc|g|d|local)\.\w+$"
)
PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:foo|bar|baz|qux|xxx+|yyy+|nnn+|(?:my|your|some)[_-]?(?:app|project|module|file|package|script"
    r"|func|function|lib|site)\w*)(?:$|[/_.\d-])|path/to/|(?:^|/)(?:example|file|filename|script|name)\d?\.\w+$",
    re.IGNORECASE,
)

LIBRARIES = sys.stdlib_module_names | _words(
    "std core fmt net crypto encoding java javax System console window document process fs sys linux self this cls"
)
STANDARD_NAMES = frozenset(name for owner in (builtins, str, bytes, int, dict, set, type) for name in dir(owner))
STANDARD_NAMES |= _words(
    "setTimeout setInterval setImmediate clearTimeout clearInterval queueMicrotask requestAnimationFrame parseInt "
    "parseFloat isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent structuredClone toString "
    "toFixed toJSON toISOString toLocaleString toLocaleDateString toLowerCase toUpperCase valueOf forEach indexOf "
    "flatMap findIndex startsWith endsWith padStart padEnd replaceAll localeCompare hasOwnProperty addEventListener "
    "removeEventListener querySelector querySelectorAll getElementById preventDefault stopPropagation hashCode "
    "useState useEffect useMemo useRef useCallback useContext lru_cache cached_property total_seconds read_text "
    "write_text read_bytes write_bytes setUp tearDown to_string to_owned unwrap_or into_iter"
)
