package resolve

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// onlyFunctions has an image for one path, with a function of one byte at each of its first offsets.
type onlyFunctions struct {
	path  string
	names []string
}

func (o onlyFunctions) Image(object *input.Object) (*image.Image, error) {
	if object.Path != o.path {
		return nil, errors.New("it is gone")
	}
	symbols := make([]image.Symbol, len(o.names))
	for i, name := range o.names {
		symbols[i] = image.Symbol{Name: name, Addr: disasm.Addr(i), Size: 1}
	}
	return &image.Image{Layout: image.Shifted(0), Symbols: image.TableOf(symbols...), Text: image.NoText{}, Debug: image.NoDebug{}}, nil
}

// offer shows a new selector a sample at each of an object's first offsets.
func offer(s *Selection, object *input.Object, offsets int) {
	x := s.NewSelector()
	for offset := range image.Offset(offsets) {
		x.Keeps(&input.Sample{Site: input.Site{Object: object, Offset: offset}}, nil)
	}
}

func TestSuggestionsDoNotDependOnTheNumberOfSelectors(t *testing.T) {
	names := []string{"zebra"}
	for i := range 1000 {
		names = append(names, fmt.Sprint("f", i))
	}
	program := &input.Object{Kind: input.File, Path: "/program"}
	s := New(onlyFunctions{program.Path, names}, new(Names)).SelectUnder("zebre", make([]input.Event, 1), SkidOne)
	for range 7 {
		offer(s, program, len(names))
		if err := s.Check(); err == nil || !strings.HasSuffix(err.Error(), "the closest are zebra") {
			t.Fatalf("with %d selectors: %v", len(s.selectors), err)
		}
	}
}
