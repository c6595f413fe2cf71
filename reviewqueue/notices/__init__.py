"""Reaching people who are not looking at the queue: the installed app, Web Push and their own channels."""
