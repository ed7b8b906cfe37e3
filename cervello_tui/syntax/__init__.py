"""Source code as tree-sitter reads it. Importing this package loads no grammar."""
