package record

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// pmus is the directory in which the kernel describes its counting units, and pmu that of one of them.
type (
	pmus string
	pmu  string
)

const systemPMUs pmus = "/sys/bus/event_source/devices"

func (units pmus) named(name string) pmu { return pmu(filepath.Join(string(units), name)) }

func (units pmus) all() (all []pmu) {
	entries, _ := os.ReadDir(string(units))
	for _, entry := range entries {
		all = append(all, units.named(entry.Name()))
	}
	return all
}

// withAlias returns the first unit that has an event of a name, or "".
func (units pmus) withAlias(name string) pmu {
	for _, unit := range units.all() {
		if unit.read("events", name) != "" {
			return unit
		}
	}
	return ""
}

// described lists the units for a recording's header.
func (units pmus) described() (list []perfdata.PMU) {
	for _, unit := range units.all() {
		if e, ok := unit.event(""); ok {
			list = append(list, perfdata.PMU{Type: e.attr.Type, Name: filepath.Base(string(unit))})
		}
	}
	return list
}

// ofCores returns the type of each CPU's unit, on a processor with several kinds of core.
func (units pmus) ofCores() map[int]uint64 {
	types := make(map[int]uint64)
	kinds := 0
	for _, unit := range units.all() {
		e, _ := unit.event("")
		for _, cpu := range e.cpus {
			types[cpu] = uint64(e.attr.Type)
		}
		kinds += min(len(e.cpus), 1)
	}
	if kinds < 2 {
		return nil
	}
	return types
}

func (unit pmu) read(path ...string) string {
	if unit == "" {
		return ""
	}
	return setting(filepath.Join(string(unit), filepath.Join(path...)))
}

// event returns one of the unit's events that has no config yet.
func (unit pmu) event(name string) (EventSpec, bool) {
	number, err := strconv.ParseUint(unit.read("type"), 10, 32)
	return EventSpec{name: name, attr: perfdata.Attr{Type: perfdata.PMUType(number)}, cpus: parseCPUs(unit.read("cpus"))}, err == nil
}

// applyTerms sets what a list such as mem-loads,ldlat=30,period=1000 says.
func (unit pmu) applyTerms(e *EventSpec, terms string) error {
	for term := range strings.FieldsSeq(strings.ReplaceAll(terms, ",", " ")) {
		for plain := range strings.SplitSeq(cmp.Or(unit.read("events", term), term), ",") {
			if err := unit.applyTerm(e, plain); err != nil {
				return err
			}
		}
	}
	return nil
}

func (unit pmu) applyTerm(e *EventSpec, term string) error {
	key, text, hasValue := strings.Cut(term, "=")
	switch {
	case key == "name" && text != "":
		e.name = text
		return nil
	case text == "?": // an alias leaves it to the user
		return nil
	case !hasValue:
		text = "1"
	}
	value, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		return fmt.Errorf("%s needs a number", key)
	}
	a := &e.attr
	if key == "period" || key == "freq" {
		a.SamplePeriod, a.Flags = value, 0
		if key == "freq" {
			a.Flags = perfdata.AttrFreq
		}
		return nil
	}
	// A format names a config and the bits of it that the value fills, lowest first: config:0-7,32-35.
	name, bits, _ := strings.Cut(cmp.Or(unit.read("format", key), key+":0-63"), ":")
	config := map[string]*uint64{"config": &a.Config, "config1": &a.Config1, "config2": &a.Config2}[name]
	if config == nil {
		return fmt.Errorf("the term %q is not period, freq, name or config, nor among its unit's formats and events", key)
	}
	for _, bit := range parseCPUs(bits) {
		*config = *config&^(1<<bit) | value&1<<bit
		value >>= 1
	}
	if value != 0 {
		return fmt.Errorf("%s is too large for %s, which has the bits %s", text, key, bits)
	}
	return nil
}
