# lefthook rewrites the hooks, so add this to its configuration:
pre-commit:
  commands:
    cavdax:
      run: cavdax hook pre-commit
commit-msg:
  commands:
    cavdax:
      run: cavdax hook commit-msg {1}
pre-push:
  commands:
    cavdax:
      run: cavdax hook pre-push
      use_stdin: true
