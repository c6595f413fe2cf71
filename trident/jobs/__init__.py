"""Background work of any kind: attempts, holds, decisions and events."""
