# To give everyone the hooks through pre-commit, add this to .pre-commit-config.yaml:
default_install_hook_types: [pre-commit, commit-msg, pre-push]
repos:
  - repo: https://github.com/{repo}
    rev: {revision}
    hooks:
      - id: cavdax
      - id: cavdax-commit-msg
      - id: cavdax-pre-push
