"""Find the best documents exactly, while scoring few. docs/pruning.md explains how; `collector` runs it."""
