package resolve

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// onlyFunctions has an unproven image for one path, with a function of one byte at each of its first offsets.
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
	text := image.NoText{Reason: errors.New("it has no code")}
	return &image.Image{Unproven: true, Layout: image.Shifted(0), Symbols: image.TableOf(symbols...), Text: text, Debug: image.NoDebug{}}, nil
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

// Script's writer vets what it lists while the selectors go on.
func TestSelectionLearnsOfAWrongBuildFromAnotherGoroutine(t *testing.T) {
	program := &input.Object{Kind: input.File, Path: "/program"}
	r := New(onlyFunctions{program.Path, []string{"main"}}, new(Names))
	s := r.SelectUnder("main", make([]input.Event, 1), SkidOne)
	offer(s, program, 1)
	if err := s.Vet(); err != nil {
		t.Fatal(err)
	}

	var stray Evidence
	stray.Add(100, Executed)
	var both sync.WaitGroup
	both.Go(func() { r.Vet(program, stray) })
	both.Go(func() { _ = s.Vet() }) // it may come too early to know
	both.Wait()
	if err := s.Vet(); err == nil || !strings.Contains(err.Error(), "another build") {
		t.Errorf("got %v", err)
	}
}
