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
          deny:
            - pkg: github.com/hotasm/hotasm/internal
              desc: it is in a later layer; see docs/architecture.md
        base:
          files: ["**/internal/mapped/**", "**/internal/output/**", "**/internal/parallel/**", "**/internal/printable/**", "**/internal/intern/**", "**/internal/short/**", "**/internal/debuginfo/**", "**/internal/unwind/**", "**/internal/analysis/flow/**", "**/internal/backends/**", "**/internal/bounds/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/image
            - pkg: github.com/hotasm/hotasm/internal/locate
            - pkg: github.com/hotasm/hotasm/internal/source
            - pkg: github.com/hotasm/hotasm/internal/analysis/datatype
            - pkg: github.com/hotasm/hotasm/internal/analysis/findings
            - pkg: github.com/hotasm/hotasm/internal/input
            - pkg: github.com/hotasm/hotasm/internal/load
            - pkg: github.com/hotasm/hotasm/internal/resolve
            - pkg: github.com/hotasm/hotasm/internal/profile
            - pkg: github.com/hotasm/hotasm/internal/record
            - pkg: github.com/hotasm/hotasm/internal/pack
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        code:
          files: ["**/internal/image/**", "**/internal/locate/**", "**/internal/source/**", "**/internal/analysis/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/input
            - pkg: github.com/hotasm/hotasm/internal/load
            - pkg: github.com/hotasm/hotasm/internal/resolve
            - pkg: github.com/hotasm/hotasm/internal/profile
            - pkg: github.com/hotasm/hotasm/internal/record
            - pkg: github.com/hotasm/hotasm/internal/pack
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        inputs:
          files: ["**/internal/input/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/load
            - pkg: github.com/hotasm/hotasm/internal/resolve
            - pkg: github.com/hotasm/hotasm/internal/profile
            - pkg: github.com/hotasm/hotasm/internal/record
            - pkg: github.com/hotasm/hotasm/internal/pack
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        images:
          files: ["**/internal/load/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/resolve
            - pkg: github.com/hotasm/hotasm/internal/profile
            - pkg: github.com/hotasm/hotasm/internal/record
            - pkg: github.com/hotasm/hotasm/internal/pack
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        resolve:
          files: ["**/internal/resolve/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/profile
            - pkg: github.com/hotasm/hotasm/internal/record
            - pkg: github.com/hotasm/hotasm/internal/pack
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        profile:
          files: ["**/internal/profile/**", "**/internal/record/**", "**/internal/pack/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/listing
            - pkg: github.com/hotasm/hotasm/internal/report
            - pkg: github.com/hotasm/hotasm/internal/calltree
            - pkg: github.com/hotasm/hotasm/internal/explain
            - pkg: github.com/hotasm/hotasm/internal/script
            - pkg: github.com/hotasm/hotasm/internal/diff
            - pkg: github.com/hotasm/hotasm/internal/addr2line
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        queries:
          files: ["**/internal/listing/**", "**/internal/report/**", "**/internal/calltree/**", "**/internal/explain/**", "**/internal/script/**", "**/internal/diff/**", "**/internal/addr2line/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/view
            - pkg: github.com/hotasm/hotasm/internal/cli
        views:
          files: ["**/internal/view/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/cli
        formats:
          files: ["**/internal/**", "!**/internal/{input,load,record,pack,script,cli}/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/hotasm/hotasm/internal/input/
              desc: only input, load, record, pack, script and cli know a format
