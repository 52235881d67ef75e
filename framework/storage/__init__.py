"""The journal and the accounts, and the database that holds them."""
