"""Reading and showing text. Nothing here does IO or knows the product's rules."""
