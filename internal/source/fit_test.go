package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
)

func open(t *testing.T, path string) *image.Image {
	t.Helper()
	return testenv.Must(locate.New(locate.Options{}).Open(path)).Image(path)
}

// spansOf returns the spans of the first function whose name has a word in it.
func spansOf(t *testing.T, img *image.Image, word string) []debuginfo.Span {
	t.Helper()
	for _, f := range img.Functions() {
		if strings.Contains(f.Name, word) {
			return testenv.Must(img.Spans(f.Addr, f.End()))
		}
	}
	t.Fatalf("%s has no function %s", img.Name, word)
	return nil
}

// sourceOf returns the file in which a function starts, and the text of that line.
func sourceOf(t *testing.T, s *Finder, img *image.Image, word string) (*File, string) {
	t.Helper()
	spans := spansOf(t, img, word)
	file := s.Open(img, spans[0].File, spans)
	return file, file.Line(spans[0].Line)
}

const compiledText = `#include <stdlib.h>

// It is slow.
int work(int n) {
	int sum = 0;

	// Each step waits for the last.
	for (int i = 0; i < n; i++)
		sum += rand();

	return sum;
}

int main(int argc, char **argv) { return work(argc); }
`

// compile builds a text with no checksums, and returns the paths of the source and the program.
func compile(t *testing.T, text string, flags ...string) (source, program string) {
	t.Helper()
	dir := t.TempDir()
	source, program = dir+"/a.c", dir+"/a"
	elftest.Write(t, source, []byte(text))
	testenv.Run(t, "gcc", append([]string{"-g", "-o", program, source}, flags...)...)
	return source, program
}

// edit changes a file, and leaves it older than any binary.
func edit(t *testing.T, path, text string) {
	t.Helper()
	elftest.Write(t, path, []byte(text))
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
}

func TestEditedBeforeTheBinaryWasCopied(t *testing.T) {
	source, program := compile(t, compiledText)
	for name, c := range map[string]struct {
		text  string
		shown bool
	}{
		"the same":            {compiledText, true},
		"more below":          {compiledText + "int more;\n", true},
		"a line added above":  {"#include <stdio.h>\n" + compiledText, false},
		"a line taken out":    {strings.Replace(compiledText, "\n\n", "\n", 1), false},
		"a line added within": {strings.Replace(compiledText, "sum = 0;\n", "sum = 0;\n\tn++;\n", 1), false},
		"cut short":           {compiledText[:60], false},
		"another file":        {strings.Repeat("token = \"the same on each line\"\n", 20), false},
	} {
		edit(t, source, c.text)
		file, _ := sourceOf(t, new(Finder), open(t, program), "work")
		if file.HasText() != c.shown || strings.Contains(file.Warning, "does not fit") == c.shown {
			t.Errorf("%s: shown %v, with the warning %q", name, file.HasText(), file.Warning)
		}
	}
}

func TestTrueTextFits(t *testing.T) {
	dir := t.TempDir()
	elftest.Write(t, dir+"/a.cc", []byte(`#include <unordered_map>
#include <vector>
#define DEFINE(n) int made_##n(int x) { return x + n; }
#define renamed prefix_renamed
DEFINE(1)
int renamed(int x) { return [x] { return made_1(x); }(); }
int main(int c, char **) { std::unordered_map<int, std::vector<int>> m; m[c].push_back(renamed(c)); return m.size(); }
`))
	for _, level := range []string{"-O0", "-O2"} {
		testenv.Run(t, "g++", "-g", level, "-o", dir+"/a", dir+"/a.cc")
		img, finder, shown := open(t, dir+"/a"), new(Finder), 0
		for _, f := range img.Functions() {
			spans := testenv.Must(img.Spans(f.Addr, f.End()))
			for _, span := range spans {
				file := finder.Open(img, span.File, spans)
				if file.Warning != "" {
					t.Fatalf("%s, %s: %s", level, f.Name, file.Warning)
				}
				if file.HasText() {
					shown++
				}
				if own := finder.Own(img, span.File); own != (file.Path == dir+"/a.cc") {
					t.Fatalf("%s is own: %v", file.Path, own)
				}
			}
		}
		if shown < 100 {
			t.Errorf("%s: only %d spans have text", level, shown)
		}
	}
}

func TestMoves(t *testing.T) {
	source, program := compile(t, compiledText)
	old, right, wrong := filepath.Dir(source), t.TempDir(), t.TempDir()
	edit(t, right+"/a.c", compiledText)
	edit(t, wrong+"/a.c", "\n\n"+compiledText)
	check := func(want, warning string, moves ...Move) *File {
		t.Helper()
		file, _ := sourceOf(t, &Finder{Moves: moves}, open(t, program), "work")
		if file.Local != want || !strings.Contains(file.Warning, warning) || (file.Warning == "") != (warning == "") {
			t.Errorf("%v: got %q with the warning %q, want %q", moves, file.Local, file.Warning, want)
		}
		return file
	}
	check(source, "", Move{old, t.TempDir()}, Move{old, wrong}, Move{old[:len(old)-1], right})
	check(right+"/a.c", "", Move{old, wrong}, Move{old, right})
	os.Remove(source)
	check(wrong+"/a.c", "another version", Move{old, wrong})
	if file := check("", ""); !strings.Contains(file.Remedy, "--source-map ") {
		t.Errorf("the remedy is %q", file.Remedy)
	}
}

func FuzzPathsAndText(f *testing.F) {
	f.Add("/rustc/abc/library/a.rs", "main.F[go.shape.int].func1", compiledText, uint32(4), uint32(5))
	f.Add("/go/src/runtime/a.go", "~vector<int>", "a,\nb::\n", uint32(1), uint32(0))
	f.Fuzz(func(t *testing.T, path, name, text string, line, column uint32) {
		img := &image.Image{Foreign: true, Debug: keptCopy{path: write(t, "a.c", text, 0o644)}}
		pos := debuginfo.Pos{File: &debuginfo.File{Path: path}, Line: debuginfo.Line(line), Column: column}
		finder := new(Finder)
		finder.Own(img, pos.File)
		file := finder.Open(img, pos.File, []debuginfo.Span{{Pos: pos, Scope: &debuginfo.Scope{Name: name, Decl: pos}}})
		if !file.HasText() && file.Warning == "" {
			t.Error("the text is withheld without a word")
		}
	})
}
