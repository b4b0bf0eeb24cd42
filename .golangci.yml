version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way: cmd -> cli -> stages -> (plan, trace, internal).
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
        plan:
          files: ["**/pkg/plan/**"]
          list-mode: lax
          allow:
            - github.com/cuaplan/cuaplan/pkg/plan
            - github.com/cuaplan/cuaplan/internal/record
            - github.com/cuaplan/cuaplan/internal/plain
            - github.com/cuaplan/cuaplan/internal/source
            - github.com/cuaplan/cuaplan/internal/world
          deny:
            - {pkg: github.com/cuaplan/cuaplan, desc: "the plan language knows nothing of Bedrock, desktops or traces"}
            - {pkg: github.com/aws, desc: the plan language knows nothing of Bedrock}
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
