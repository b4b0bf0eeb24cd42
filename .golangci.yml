version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way: see docs/architecture.md.
    depguard:
      rules:
        stages:
          files: ["**/pkg/stages/**", "!$test"]
          deny:
            - {pkg: github.com/cuaplan/cuaplan/pkg/cli, desc: the commands are above the stages}
        libraries:
          files: ["**/pkg/plan/**", "**/pkg/trace/**", "**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/cuaplan/cuaplan/pkg/cli, desc: the commands are above the libraries}
            - {pkg: github.com/cuaplan/cuaplan/pkg/stages, desc: the stages are above the libraries}
        lang:
          files: ["**/internal/lang/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/internal/lang
            - github.com/cuaplan/cuaplan/internal/plain
            - github.com/cuaplan/cuaplan/internal/record
            - github.com/cuaplan/cuaplan/internal/source
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: "the language knows nothing of runs, Bedrock, desktops or traces"}
            - {pkg: github.com/aws, desc: the language knows nothing of Bedrock}
        runlog:
          files: ["**/internal/runlog/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/internal/record
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: "the log is below all that write or read it"}
        runs:
          files: ["**/internal/runs/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/internal/builtin
            - github.com/cuaplan/cuaplan/internal/episode
            - github.com/cuaplan/cuaplan/internal/record
            - github.com/cuaplan/cuaplan/internal/runlog
            - github.com/cuaplan/cuaplan/internal/source
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: "the reader is below the runner, verify and the report"}
        runner:
          files: ["**/internal/runner/**", "**/pkg/plan/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/internal/lang
            - github.com/cuaplan/cuaplan/internal/plain
            - github.com/cuaplan/cuaplan/internal/record
            - github.com/cuaplan/cuaplan/internal/runlog
            - github.com/cuaplan/cuaplan/internal/runner
            - github.com/cuaplan/cuaplan/internal/runs
            - github.com/cuaplan/cuaplan/internal/world
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: "the runner knows nothing of what stages do"}
            - {pkg: github.com/aws, desc: the runner knows nothing of Bedrock}
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/cuaplan/cuaplan/pkg/plan, desc: pkg/plan is the public face of these packages}
            - {pkg: github.com/cuaplan/cuaplan/internal/runner, desc: read a run with internal/runs}
        trace:
          files: ["**/pkg/trace/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/pkg/trace
            - github.com/cuaplan/cuaplan/internal/record
            - github.com/cuaplan/cuaplan/internal/plain
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: the validator does not depend on what it judges}
formatters:
  enable: [gofmt]
