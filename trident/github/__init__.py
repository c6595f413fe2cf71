"""GitHub: connections, the client, webhooks and polling."""
