package json

import (
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

type explanation struct {
	Schema      int               `json:"schema"`
	Events      []json.RawMessage `json:"events"`
	Findings    []finding         `json:"findings"`
	Unexplained []remainder       `json:"unexplained"`
	Notes       []string          `json:"notes,omitempty"`
}

type finding struct {
	Kind       findings.Kind       `json:"kind"`
	Confidence findings.Confidence `json:"confidence"`
	Percent    float64             `json:"percent"`
	Samples    []uint64            `json:"samples"`
	Function   string              `json:"function,omitempty"`
	Image      string              `json:"image"`
	Address    string              `json:"address,omitempty"`
	File       string              `json:"file,omitempty"`
	Line       int                 `json:"line,omitempty"`
	Source     string              `json:"source,omitempty"`
	Text       string              `json:"text"`
	Advice     string              `json:"advice"`
	Evidence   []evidence          `json:"evidence"`
}

type evidence struct {
	Address  string `json:"address"`
	Text     string `json:"text"`
	Function string `json:"function"`
}

type remainder struct {
	Function string   `json:"function,omitempty"`
	Image    string   `json:"image"`
	Samples  []uint64 `json:"samples"`
	Percent  float64  `json:"percent"`
}

// WriteExplanation writes the document that docs/explain.md describes.
func WriteExplanation(w io.Writer, x *explain.Explanation) error {
	doc := explanation{Schema: 1, Findings: []finding{}, Unexplained: []remainder{}, Notes: x.Notes()}
	for _, e := range x.Events {
		doc.Events = append(doc.Events, AppendEvent(nil, e))
	}
	for _, f := range x.Findings {
		doc.Findings = append(doc.Findings, newFinding(f, len(x.Events)))
	}
	for _, r := range x.Unexplained {
		doc.Unexplained = append(doc.Unexplained, remainder{r.Function, r.Image, samplesByEvent(r.Costs, len(x.Events)), rounded(x.Share(r.Costs, x.Event))})
	}
	return writeValue(w, doc)
}

func newFinding(f *listing.Finding, events int) finding {
	out := finding{
		Kind: f.Cause, Confidence: f.Confidence, Percent: rounded(f.Percent), Samples: samplesByEvent(f.Costs, events),
		Function: f.Function, Image: f.Binary, File: f.File, Line: f.Number, Source: f.Source,
		Text: f.Text, Advice: f.Advice, Evidence: each(f.Evidence, newEvidence),
	}
	if f.Origin.Image != nil {
		out.Address = hexAddress(f.Origin.Addr)
	}
	return out
}

func newEvidence(e listing.Evidence) evidence {
	text := spell.Asm{}.Append(nil, e.Function, e.Index)
	return evidence{hexAddress(e.Address().Addr), string(text), e.Name()}
}

func hexAddress(addr disasm.Addr) string { return "0x" + strconv.FormatUint(uint64(addr), 16) }

// rounded keeps two decimals, and leaves a whole number of any size as it is.
func rounded(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	return math.Round(100*x) / 100
}

func samplesByEvent(costs profile.Costs, events int) []uint64 {
	samples := make([]uint64, events)
	for event := range samples {
		samples[event] = costs.At(event).Samples
	}
	return samples
}
