// Package addr2line answers questions about the addresses of one image, as binutils' program of that name does. It
// knows no layout, and nothing of recordings.
package addr2line

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Answer is what is at an address.
type Answer struct {
	Addr disasm.Addr
	// Frames holds the innermost inlined function first. With a symbol but no debug information there is one, which
	// has no file. With neither there is none.
	Frames []resolve.Line
	// Symbol is the variable or function that holds the address, or "", and Offset is the distance from its start.
	Symbol string
	Offset uint64
}

// Options says what to find.
type Options struct {
	Inlines  bool // the frames outside the innermost too
	Demangle bool
	Data     bool // the symbol in place of the frames
	// Format appends an answer. It is called from several goroutines.
	Format func(dst []byte, a *Answer) []byte
	// Warn is told of the first damage that is found in the debug information.
	Warn func(error)
}

// Server answers questions. A question is an address in hexadecimal, or a function's name with an optional +offset.
type Server struct {
	Options
	img    *image.Image
	starts func() map[string]disasm.Addr
	warned sync.Once
}

// New returns a server, which reads nothing until it is asked.
func New(img *image.Image, opts Options) *Server {
	return &Server{Options: opts, img: img, starts: sync.OnceValue(func() map[string]disasm.Addr {
		starts := map[string]disasm.Addr{}
		for _, f := range slices.Backward(img.NamedFunctions()) {
			for _, name := range append(img.Aliases(f), f.Name) {
				starts[name] = f.Addr
			}
		}
		return starts
	})}
}

// maxQuestion is more than the longest name that compilers make.
const maxQuestion = 256 << 10

// Serve answers each line of in. Whenever it must wait for more, all that came before has been answered, so another
// program can hold a conversation with it.
func (s *Server) Serve(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, maxQuestion), maxQuestion)
	// One token is all the whole lines that have arrived.
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n := bytes.LastIndexByte(data, '\n') + 1
		if atEOF {
			n = len(data)
		}
		if n == 0 {
			return 0, nil, nil
		}
		return n, data[:n], nil
	})
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	for lines.Scan() {
		if err := s.Answer(slices.Collect(strings.Lines(lineEnds.Replace(lines.Text()))), out); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line of the input is longer than %d KB; give one address a line", maxQuestion>>10)
	}
	return lines.Err()
}

// Answer answers questions in order, working on several at a time.
func (s *Server) Answer(questions []string, out io.Writer) error {
	const perWorker = 256
	// Neighbours share a compile unit, so in this order a worker has each unit to itself, and in its cache.
	order := make([]int, len(questions))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(len(questions[a])-len(questions[b]), strings.Compare(questions[a], questions[b]))
	})
	parts := slices.Collect(slices.Chunk(order, perWorker))
	texts := make([][]byte, len(questions))
	parallel.Each(len(parts), func(part int) {
		text := make([]byte, 0, 128*len(parts[part]))
		for _, i := range parts[part] {
			answer, from := s.find(questions[i]), len(text)
			text = s.Format(text, &answer)
			texts[i] = text[from:]
		}
	})
	_, err := out.Write(bytes.Join(texts, nil))
	return err
}

func (s *Server) find(question string) Answer {
	addr, ok := s.parse(question)
	a := Answer{Addr: addr}
	if !ok {
		return a
	}
	if s.Data {
		if sym, ok := s.img.Symbol(addr); ok {
			a.Symbol, a.Offset = s.display(sym.Name), uint64(addr-sym.Addr)
		}
		return a
	}
	var err error
	if a.Frames, err = resolve.Lines(s.img, addr); err != nil {
		s.warned.Do(func() { s.Warn(err) })
	}
	// Given a name with no line, perf prints ??:0 where it would have named a PLT stub itself.
	if sym, ok := s.img.Symbol(addr); ok && sym.Name != "" && !strings.HasSuffix(sym.Name, "@plt") {
		if len(a.Frames) == 0 {
			a.Frames = make([]resolve.Line, 1)
		}
		// For a static function of C++, gcc leaves the mangled name to the symbol table.
		if outer := &a.Frames[len(a.Frames)-1]; outer.Function == "" || image.Mangled(sym.Name) && !image.Mangled(outer.Function) {
			outer.Function = sym.Name
		}
	}
	if !s.Inlines {
		a.Frames = a.Frames[:min(1, len(a.Frames))]
	}
	for i := range a.Frames {
		a.Frames[i].Function = s.display(a.Frames[i].Function)
	}
	return a
}

func (s *Server) display(name string) string {
	if s.Demangle {
		return image.DemangleFull(name)
	}
	return name
}

// parse reports false for what is no address. perf relies on the answer to that: it ends each question with a comma.
func (s *Server) parse(question string) (disasm.Addr, bool) {
	question = strings.TrimSpace(strings.TrimPrefix(question, "\ufeff"))
	digits := strings.TrimPrefix(strings.TrimPrefix(question, "0x"), "0X")
	// What follows the number is a remark, as in the lines of nm and objdump.
	if end := strings.IndexAny(digits, " \t:"); end > 0 && !strings.Contains(digits, "+") {
		digits = digits[:end]
	}
	if addr, err := strconv.ParseUint(digits, 16, 64); err == nil {
		return disasm.Addr(addr), true
	}
	if question == "" || question == "," {
		return 0, false
	}
	name, distance, moved := strings.Cut(question, "+")
	start, known := s.starts()[strings.TrimSpace(name)]
	// The kernel's traces put the function's size after a slash.
	distance, _, _ = strings.Cut(strings.TrimSpace(distance), "/")
	offset, err := strconv.ParseUint(distance, 0, 64)
	if !known || moved && err != nil {
		return 0, false
	}
	return start + disasm.Addr(offset), true
}
