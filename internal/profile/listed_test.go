package profile_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	format "github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/pprof"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

type noImages struct{}

func (noImages) Image(*input.Object) (*image.Image, error) { return nil, errors.New("not found") }

type place struct {
	Offset   image.Offset
	Function string
}

// withoutBinary reads a pprof profile that has one sample at each of some named addresses.
func withoutBinary(places ...place) *profile.Profile {
	m := &format.Mapping{ID: 1, Limit: 0x1000, File: "/bin/prog", BuildID: "abcd"}
	p := &format.Profile{SampleType: []*format.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*format.Mapping{m}}
	for i, place := range places {
		f := &format.Function{ID: uint64(1 + i), Name: place.Function}
		l := &format.Location{ID: f.ID, Mapping: m, Address: uint64(place.Offset), Line: []format.Line{{Function: f}}}
		p.Function = append(p.Function, f)
		p.Location = append(p.Location, l)
		p.Sample = append(p.Sample, &format.Sample{Location: []*format.Location{l}, Value: []int64{1}})
	}
	var data bytes.Buffer
	_ = p.Write(&data) // a buffer takes it all
	rec := testenv.Must(pprof.Read("made up", &data))
	return testenv.Must(profile.Read(rec, resolve.New(noImages{}, profiletest.Names()), profile.Request{}))
}

func TestMergingKeepsTheNamesOfEachRecording(t *testing.T) {
	for _, unit := range []image.Offset{0x10, 0} { // a converted profile has no addresses
		at := func(n image.Offset, function string) place {
			return place{Offset: n * unit, Function: function}
		}
		a := withoutBinary(at(1, "first"), at(2, "shared"))
		b := withoutBinary(at(3, "shared"), at(4, "second"))
		for _, inputs := range [][]*profile.Profile{{a, b}, {b, a}} {
			var names []string
			for _, f := range profile.Merge(slices.Values(inputs)).Functions() {
				names = append(names, f.Name())
			}
			slices.Sort(names)
			if !slices.Equal(names, []string{"first", "second", "shared"}) {
				t.Errorf("with a unit of %d the functions are %q", unit, names)
			}
		}
	}
}
