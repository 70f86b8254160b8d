package addr2line

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotasm/hotasm/internal/image"
)

func serve(t *testing.T, input string) string {
	img := &image.Image{Symbols: image.TableOf(image.Symbol{Name: "first", Size: 16}, image.Symbol{Name: "add", Addr: 0x20, Size: 16}), Debug: image.NoDebug{}}
	server := New(img, Options{Data: true, Format: func(dst []byte, a *Answer) []byte { return fmt.Appendf(dst, "%s+%d\n", a.Symbol, a.Offset) }})
	var out strings.Builder
	if err := server.Serve(iotest.HalfReader(strings.NewReader(input)), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestQuestions(t *testing.T) {
	for question, want := range map[string]string{
		"0x21": "add+1", "2A": "add+10", "\ufeff0X21\r": "add+1", "  21:\tret": "add+1", "0": "first+0",
		"add+0x2/0x10": "add+2", "add + 10": "add+10", "first": "first+0",
		// There is code at 0, but what is no address must not be taken for that.
		",": "+0", "\n": "+0", "nothing": "+0", "first+x": "+0", "123456789abcdef01": "+0",
	} {
		if got := serve(t, question); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
	}
}

// Every line gets one answer, whether it ends in LF, CRLF or CR.
func FuzzServe(f *testing.F) {
	f.Add("0x21\n,\nadd+1/2\n\n")
	f.Add("a\rb\r\n\r")
	lineEnd := regexp.MustCompile(`\r\n?|\n`)
	f.Fuzz(func(t *testing.T, input string) {
		input = input[:min(len(input), maxQuestion-2)] + "\n"
		answers := strings.Count(serve(t, input), "\n")
		if answers != len(lineEnd.FindAllString(input, -1)) {
			t.Errorf("%d answers to %q", answers, input)
		}
	})
}
