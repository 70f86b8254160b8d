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
      ignore-rules: [rela, loosing]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        public:
          files: ["**/perfdata/**", "**/disasm/**", "!$test", "!**/objdumptest/**"]
          deny:
            - pkg: github.com/hotasm/hotasm/internal
              desc: the public packages stand alone
