package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"gopkg.in/ini.v1"
)

// settings gives the flag that each key of perf's configuration is the default of.
var settings = []struct{ key, flag string }{
	{"hotasm.disassemblers", "disassembler"},
	{"annotate.disassemblers", "after-builtin"},
	{"annotate.objdump", "objdump-program"},
	{"annotate.disassembler_style", "disassembler-style"},
	{"annotate.hide_src_code", "no-source"},
	{"annotate.use_offset", "offsets"},
	{"annotate.jump_arrows", "jump-arrows"},
	{"annotate.show_linenr", "line-numbers"},
	{"annotate.show_nr_jumps", "jump-counts"},
	{"annotate.offset_level", "offset-level"},
	{"annotate.show_total_period", "show-total-period"},
	{"annotate.show_nr_samples", "show-nr-samples"},
	{"annotate.demangle", "demangle"},
	{"annotate.demangle_kernel", "demangle-kernel"},
	{"report.sort_order", "sort"},
	{"report.percent-limit", "percent-limit"},
	{"report.children", "children"},
	{"report.skip-empty", "skip-empty"},
	{"hist.percentage", "percentage"},
	{"buildid.dir", "buildid-dir"},
	{"color.ui", "stdio-color"},
}

// rivals are flags that choose the same thing, so that one on the command line overrides the setting of another.
var rivals = [][2]string{{"source", "no-source"}, {"show-nr-samples", "show-total-period"}, {"show-total-period", "show-nr-samples"}}

// configFiles returns perf's configuration files, the weakest first.
func configFiles() []string {
	if path := os.Getenv("PERF_CONFIG"); path != "" {
		return []string{path}
	}
	var paths []string
	if os.Getenv("PERF_CONFIG_NOSYSTEM") == "" {
		paths = append(paths, "/etc/perfconfig")
	}
	if home := os.Getenv("HOME"); home != "" && os.Getenv("PERF_CONFIG_NOGLOBAL") == "" {
		paths = append(paths, filepath.Join(home, ".perfconfig"))
	}
	return paths
}

// applyConfig sets the flags that the command line left alone from perf's configuration.
func applyConfig(command string, flags *pflag.FlagSet) error {
	given := map[string]bool{}
	flags.Visit(func(f *pflag.Flag) { given[f.Name] = true })
	for _, pair := range rivals {
		given[pair[1]] = given[pair[1]] || flags.Changed(pair[0])
	}
	for _, path := range configFiles() {
		file, err := readConfig(path)
		if err != nil {
			return fmt.Errorf("%s: %w; correct it, or set PERF_CONFIG=/dev/null", path, err)
		}
		for _, setting := range settings {
			section, name, _ := strings.Cut(setting.key, ".")
			key, err := file.Section(section).GetKey(name)
			if err != nil || given[setting.flag] || flags.Lookup(setting.flag) == nil || !applies(setting.key, command) {
				continue
			}
			if err := applySetting(flags.Lookup(setting.flag), key); err != nil {
				return usageError{fmt.Errorf("%s: %s = %s: %w", path, setting.key, key.Value(), err)}
			}
		}
	}
	return nil
}

// readConfig parses a file whose lines may end in any of the usual ways. An absent one is empty.
func readConfig(path string) (*ini.File, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	return ini.LoadSources(ini.LoadOptions{Insensitive: true, AllowBooleanKeys: true}, text)
}

// applies reports whether a key is meant for a command. Several have flags of the same name, which perf sets apart.
func applies(key, command string) bool {
	section, name, _ := strings.Cut(key, ".")
	switch section {
	case "report":
		return command == section
	case "annotate":
		choosesDisassembler := strings.HasPrefix(name, "disassembler") || name == "objdump"
		return choosesDisassembler || command != "report" && command != "script" && command != "addr2line"
	}
	return true
}

func applySetting(flag *pflag.Flag, key *ini.Key) error {
	if flag.Value.Type() != "bool" {
		return flag.Value.Set(key.Value())
	}
	key.SetValue(strings.ToLower(cmp.Or(key.Value(), "false")))
	on, err := key.Bool()
	if err != nil {
		return fmt.Errorf("use true or false: %w", err)
	}
	return flag.Value.Set(fmt.Sprint(on))
}
