"""What machine and link files may say. Quantities have units there, and are SI floats here."""
