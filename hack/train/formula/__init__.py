"""Train the model that reads formulas from pixels: `python -m hack.train.formula --help`."""
