version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way; see docs/architecture.md.
    depguard:
      rules:
        executor:
          files: ["**/executor/**"]
          list-mode: lax
          allow:
            - github.com/org/fathom-bench/internal/jsonerror
          deny:
            - { pkg: github.com/org/fathom-bench/bench, desc: the executor stands alone }
            - { pkg: github.com/org/fathom-bench/report, desc: the executor stands alone }
            - { pkg: github.com/org/fathom-bench/internal, desc: the executor stands alone }
        leaves:
          files: ["${config-path}/bench/verdict/*.go", "${config-path}/bench/host/*.go", "${config-path}/internal/process/*.go", "${config-path}/internal/fspath/*.go", "${config-path}/internal/fileaccess/*.go", "${config-path}/internal/jsonerror/*.go", "${config-path}/internal/textfile/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/org/fathom-bench/, desc: these import nothing of ours }
        sampler:
          files: ["${config-path}/bench/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/org/fathom-bench/bench/host
            - github.com/org/fathom-bench/bench/verdict
            - github.com/org/fathom-bench/internal/statistics
          deny:
            - { pkg: github.com/org/fathom-bench/, desc: bench imports no suite }
        suites:
          files: ["${config-path}/bench/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/org/fathom-bench/internal/jsonerror
            - github.com/org/fathom-bench/internal/process
            - github.com/org/fathom-bench/internal/statistics
            - github.com/org/fathom-bench/internal/textfile
          deny:
            - { pkg: github.com/org/fathom-bench/internal, desc: public packages do not import the pipeline }
            - { pkg: github.com/org/fathom-bench/report, desc: suites do not render }
        report:
          files: ["${config-path}/report/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/org/fathom-bench/bench$
            - github.com/org/fathom-bench/bench/host
            - github.com/org/fathom-bench/bench/verdict
            - github.com/org/fathom-bench/executor/trace
            - github.com/org/fathom-bench/report/
          deny:
            - { pkg: github.com/org/fathom-bench/, desc: reports know results and no suite }
        pipeline:
          files: ["${config-path}/internal/pipeline/**", "${config-path}/internal/workspace/**", "${config-path}/internal/isolation/**", "${config-path}/internal/suites/**", "${config-path}/internal/config/**", "${config-path}/internal/baseline/**", "${config-path}/internal/checkout/**"]
          list-mode: lax
          deny:
            - { pkg: github.com/org/fathom-bench/internal/actions, desc: the pipeline must not depend on GitHub }
            - { pkg: github.com/org/fathom-bench/internal/github, desc: the pipeline must not depend on GitHub }
        github:
          files: ["!**/internal/github/**", "!**/internal/actions/**"]
          list-mode: lax
          deny:
            - { pkg: github.com/google/go-github, desc: only internal/github knows the API }

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
