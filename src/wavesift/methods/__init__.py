"""Every way to fit a model. `table` names them, and `recipe` runs one."""
