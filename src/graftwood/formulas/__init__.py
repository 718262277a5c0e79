"""One formula: parse, print, simplify, export, and evaluate with NumPy."""
