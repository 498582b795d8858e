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
      # Without a file to pass, lefthook skips the push of a branch that is not checked out.
      files: echo {config}
      run: cavdax hook pre-push {1} {files}
      use_stdin: true
