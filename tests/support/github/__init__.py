"""A stand-in for GitHub: stateful, over HTTP and real git, and held to GitHub's OpenAPI description."""
