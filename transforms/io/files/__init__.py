"""From the names that a user gives to blocks of valid UTF-8."""
