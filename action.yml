name: cavdax
description: Fail a change that is grounded in a stale architecture decision.
branding:
  icon: git-merge
  color: red

inputs:
  falkordb-url:
    description: The team's FalkorDB server, usually from a secret; `none` for the graph in process.
    default: none
  ingest:
    description: When to publish to that server. One of `default-branch`, `always` (for a service container) and `never`.
    default: default-branch
  comment:
    description: Keep one comment with the result on the pull request.
    default: "true"
  strict:
    description: Make warnings errors.
    default: "false"
  token:
    description: Reads pull requests and writes the comment.
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out.
    default: .

outputs:
  verdict:
    description: "`APPROVED`; the first error's verdict, or `BLOCKED` if it has none; or `UNCHECKED` if the gate could not run."
    value: ${{ steps.gate.outputs.verdict }}
  count:
    description: The number of errors.
    value: ${{ steps.gate.outputs.count }}

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/download"
    - if: steps.download.outputs.source != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cavdax
        key: cavdax-${{ runner.os }}-${{ runner.arch }}-${{ steps.download.outputs.source }}
    - if: steps.download.outputs.source != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/build"
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_FALKORDB_URL: ${{ inputs.falkordb-url }}
        INPUT_INGEST: ${{ inputs.ingest }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_STRICT: ${{ inputs.strict }}
        GITHUB_TOKEN: ${{ inputs.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PUSHED_FROM: ${{ github.event.before }}
        WITHOUT_SECRETS: ${{ github.actor == 'dependabot[bot]' || (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository) }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/gate"
