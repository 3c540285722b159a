"""The checker, in parts that need only the standard library. `certcp checker` joins them."""
