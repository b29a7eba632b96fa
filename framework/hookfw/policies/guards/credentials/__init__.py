"""The guards that keep `.env` files, private keys and credential stores from the model."""
