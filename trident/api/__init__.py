"""The frame of the JSON API. The routes themselves live with their apps."""
