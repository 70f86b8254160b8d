package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/ini.v1"

	"github.com/hotasm/hotasm/internal/backends"
	"github.com/hotasm/hotasm/internal/mapped"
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

// configFile is one of perf's configuration files.
type configFile struct {
	path string
	// named says that the user chose it, and so vouches for it.
	named bool
}

// configFiles returns perf's configuration files, the weakest first.
func configFiles() []configFile {
	if path := os.Getenv("PERF_CONFIG"); path != "" {
		return []configFile{{path: path, named: true}}
	}
	var files []configFile
	if os.Getenv("PERF_CONFIG_NOSYSTEM") == "" {
		files = append(files, configFile{path: "/etc/perfconfig"})
	}
	if home := os.Getenv("HOME"); home != "" && os.Getenv("PERF_CONFIG_NOGLOBAL") == "" {
		files = append(files, configFile{path: filepath.Join(home, ".perfconfig")})
	}
	return files
}

// read returns the file's text. A file that is out of reach is empty, as it is to perf.
func (c configFile) read() ([]byte, error) {
	if c.named {
		text, err := os.ReadFile(c.path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return text, err
	}
	file, info, err := mapped.OpenRegular(c.path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	// A setting can name a program to run, and sudo may have kept another user's HOME.
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	if owner != 0 && owner != os.Geteuid() {
		return nil, errors.New("neither you nor root owns it")
	}
	return io.ReadAll(file)
}

// backtick stands in for that character, which is a quote to the parser but not to perf.
const backtick = "\x00"

// parse reads a file in UTF-8 or UTF-16, whose lines may end in any of the usual ways.
func (c configFile) parse() (*ini.File, error) {
	text, err := c.read()
	if err != nil || len(text) == 0 {
		return nil, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "`", backtick, `"""`, `"`).Replace(string(text))
	return ini.LoadSources(ini.LoadOptions{
		Insensitive: true, AllowBooleanKeys: true, SkipUnrecognizableLines: true, UnescapeValueDoubleQuotes: true,
	}, []byte(plain))
}

// applyConfig sets the flags that the command line left alone from perf's configuration. That is written for perf,
// so what is of no use here stops nothing, and is returned as notes.
func applyConfig(command string, flags *pflag.FlagSet) (notes []string) {
	given := map[string]bool{}
	flags.Visit(func(f *pflag.Flag) { given[f.Name] = true })
	for _, pair := range rivals {
		given[pair[1]] = given[pair[1]] || flags.Changed(pair[0])
	}
	for _, config := range configFiles() {
		file, err := config.parse()
		if err != nil {
			notes = append(notes, fmt.Sprintf("ignoring %s: %v", config.path, err))
		}
		if file == nil {
			continue
		}
		for _, setting := range settings {
			section, name, _ := strings.Cut(setting.key, ".")
			key, err := file.Section(section).GetKey(name)
			flag := flags.Lookup(setting.flag)
			if err != nil || given[setting.flag] || flag == nil || !applies(setting.key, command) {
				continue
			}
			value := strings.ReplaceAll(key.Value(), backtick, "`")
			if err := applySetting(flag, value); err != nil {
				notes = append(notes, fmt.Sprintf("%s: passing over what hotasm lacks in %s = %s: %v", config.path, setting.key, value, err))
			}
		}
	}
	return notes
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

func applySetting(flag *pflag.Flag, value string) error {
	switch {
	case flag.Value.Type() == "bool":
		return flag.Value.Set(strconv.FormatBool(isTrue(value)))
	case flag.Name == "sort":
		return applyList(flag, value, flag.Value.Set)
	case flag.Name == "disassembler", flag.Name == "after-builtin":
		return applyList(flag, value, func(name string) error {
			_, err := backends.Chain(backends.Options{Order: []string{name}})
			return err
		})
	}
	return flag.Value.Set(value)
}

// applyList sets a flag to those items of a list that pass a check, and returns the first objection to the others.
func applyList(flag *pflag.Flag, list string, check func(item string) error) (objection error) {
	list, adds := strings.CutPrefix(list, "+")
	var known []string
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		err := check(item)
		if err == nil {
			known = append(known, item)
		}
		objection = cmp.Or(objection, err)
	}
	if len(known) == 0 {
		return objection
	}
	if adds {
		known[0] = "+" + known[0]
	}
	return cmp.Or(flag.Value.Set(strings.Join(known, ",")), objection)
}

// isTrue reads a truth value as perf does: a word, or any number but zero.
func isTrue(value string) bool {
	number, _ := strconv.ParseInt(strings.TrimRight(value, "kKmMgG"), 0, 64)
	return number != 0 || slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value))
}
