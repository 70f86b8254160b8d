package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/testenv"
)

// manualPage is a Markdown file, parted into what is in fenced blocks and what is not.
type manualPage struct{ prose, blocks string }

// manual returns the README and the pages under docs, by path.
func manual(t *testing.T) map[string]manualPage {
	t.Helper()
	pages := map[string]manualPage{}
	for _, path := range append(testenv.Must(filepath.Glob(testenv.Repo("docs", "*.md"))), testenv.Repo("README.md")) {
		var parts [2]string
		for i, part := range strings.Split(string(testenv.Must(os.ReadFile(path))), "\n```") {
			parts[i%2] += part + "\n"
		}
		pages[path] = manualPage{parts[0], parts[1]}
	}
	return pages
}

// anchors returns the names that GitHub gives to a page's headings.
func (p manualPage) anchors() (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

// commands returns the arguments of each run of hotasm in a page's code.
func (p manualPage) commands() (all [][]string) {
	code := []string{strings.ReplaceAll(p.blocks, "\\\n", " ")}
	for _, span := range regexp.MustCompile("`[^`]+`").FindAllString(p.prose, -1) {
		code = append(code, strings.ReplaceAll(strings.Trim(span, "`"), "\n", " "))
	}
	for _, run := range regexp.MustCompile(`\bhotasm ([^\n|#;&>"]*)`).FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
		all = append(all, strings.Fields(run[1]))
	}
	return all
}

func TestLinksInTheManualResolve(t *testing.T) {
	pages, links := manual(t), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	checked := 0
	for path, page := range pages {
		for _, link := range links.FindAllStringSubmatch(page.prose, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(pages[target].anchors(), anchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, anchor)
			}
			checked++
		}
	}
	if checked < len(pages) {
		t.Errorf("only %d links were found in %d pages", checked, len(pages))
	}
}

func TestFlagsInTheManualExist(t *testing.T) {
	pages, root := manual(t), Root()
	checked := 0
	for path, page := range pages {
		for _, args := range page.commands() {
			if end := slices.Index(args, "--"); end >= 0 {
				args = args[:end] // the rest is the recorded command's
			}
			args = withCommand(root, append([]string{"hotasm"}, args...))
			cmd, _, _ := root.Find(args)
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				if !strings.HasPrefix(arg, "-") || arg == "-" {
					continue
				}
				if checked++; !hasFlag(cmd.Flags(), arg) {
					t.Errorf("%s: %s has no flag %s", path, cmd.CommandPath(), arg)
				}
			}
		}
	}
	if checked < len(pages) {
		t.Errorf("only %d flags were found in %d pages", checked, len(pages))
	}
}

// hasFlag reports whether an argument starts with a flag. A long one must be spelled in full.
func hasFlag(flags *pflag.FlagSet, arg string) bool {
	name, long := strings.CutPrefix(arg, "--")
	if !long {
		return flags.ShorthandLookup(arg[1:2]) != nil
	}
	name, _, _ = strings.Cut(name, "=")
	f := flags.Lookup(name)
	return f != nil && f.Name == name
}

func TestFirstCommandPrintsWhatTheREADMEShows(t *testing.T) {
	const prompt = "$ go run ./cmd/hotasm "
	_, example, _ := strings.Cut(manual(t)[testenv.Repo("README.md")].blocks, prompt)
	command, shown, _ := strings.Cut(example, "\n")
	t.Chdir(testenv.Repo())
	got := hotasm(t, strings.Fields(command)...)
	if shown = strings.TrimSpace(shown); shown == "" || !strings.HasPrefix(strings.TrimSpace(got.stdout), shown) || got.stderr != "" {
		t.Errorf("%s printed\n%s%s\nand the README has\n%s", command, got.stdout, got.stderr, shown)
	}
}
