"""Several machines on one PostgreSQL database. They talk only to it and to the repositories, never to each other."""
