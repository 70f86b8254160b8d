version: "2"
run:
  build-tags: [libasm]
formatters:
  enable: [gofmt, goimports]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        # These keep their first error for Close.
        - (*github.com/hotasm/hotasm/perfdata.Writer).Write
        - (*github.com/hotasm/hotasm/perfdata.Writer).WriteSample
        - (*github.com/hotasm/hotasm/perfdata.Writer).WriteRaw
    misspell:
      ignore-rules: [rela]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        public:
          files: ["**/perfdata/**", "**/disasm/**", "!$test", "!**/objdumptest/**"]
          deny: &internal
            - pkg: github.com/hotasm/hotasm/internal
              desc: it is in a later layer; see docs/architecture.md
        base:
          files: ["**/internal/mapped/**", "**/internal/output/**", "**/internal/parallel/**", "**/internal/printable/**", "**/internal/debuginfo/**", "**/internal/unwind/**", "**/internal/analysis/flow/**", "**/internal/backends/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/hotasm/hotasm/internal/mapped
            - github.com/hotasm/hotasm/internal/output
            - github.com/hotasm/hotasm/internal/parallel
            - github.com/hotasm/hotasm/internal/printable
            - github.com/hotasm/hotasm/internal/debuginfo
            - github.com/hotasm/hotasm/internal/unwind
            - github.com/hotasm/hotasm/internal/analysis/flow
            - github.com/hotasm/hotasm/internal/backends
            - github.com/hotasm/hotasm/internal/testenv
        code:
          files: ["**/internal/image/**", "**/internal/locate/**", "**/internal/source/**", "**/internal/analysis/datatype/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/hotasm/hotasm/internal/mapped
            - github.com/hotasm/hotasm/internal/output
            - github.com/hotasm/hotasm/internal/parallel
            - github.com/hotasm/hotasm/internal/printable
            - github.com/hotasm/hotasm/internal/debuginfo
            - github.com/hotasm/hotasm/internal/unwind
            - github.com/hotasm/hotasm/internal/analysis/flow
            - github.com/hotasm/hotasm/internal/backends
            - github.com/hotasm/hotasm/internal/image
            - github.com/hotasm/hotasm/internal/locate
            - github.com/hotasm/hotasm/internal/source
            - github.com/hotasm/hotasm/internal/analysis/datatype
            - github.com/hotasm/hotasm/internal/testenv
        samples:
          files: ["**/internal/input/**", "**/internal/profile/**", "**/internal/load/**", "**/internal/symbolize/**", "**/internal/record/**", "**/internal/pack/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/annotate
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        models:
          files: ["**/internal/annotate/**", "**/internal/script/**", "**/internal/report/**", "**/internal/diff/**", "**/internal/addr2line/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        views:
          files: ["**/internal/view/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/cli
