package perfdata

import "slices"

// feature numbers an optional section of the header.
type feature uint64

const (
	featureBuildID     feature = 2
	featureHostname    feature = 3
	featureOSRelease   feature = 4
	featureVersion     feature = 5
	featureArch        feature = 6
	featureCPUCount    feature = 7
	featureCPUDesc     feature = 8
	featureCPUID       feature = 9
	featureCmdline     feature = 11
	featureEventDesc   feature = 12
	featureBranchStack feature = 15
	featurePMUs        feature = 16
	featureGroups      feature = 17
	featureSampleTime  feature = 21
	featureBPFPrograms feature = 25
	featureBTF         feature = 26
	featureCompressed  feature = 27
	featureClock       feature = 29
	featureHybrid      feature = 30

	// Ours count down from the top, far from perf's.
	featureKallsyms feature = 254
	featureRuns     feature = 255

	featureLimit feature = 256
)

// section returns the layout of a feature, or nil for one that is not known, and whether the header has anything
// to put in it.
func (h *Header) section(f feature) (layout func(*codec), filled bool) {
	text := func(s *string) (func(*codec), bool) { return func(c *codec) { c.text(s) }, *s != "" }
	switch f {
	case featureBuildID:
		return h.codeBuildIDs, len(h.BuildIDs) > 0
	case featureHostname:
		return text(&h.Hostname)
	case featureOSRelease:
		return text(&h.OSRelease)
	case featureVersion:
		return text(&h.PerfVersion)
	case featureArch:
		return text(&h.Arch)
	case featureCPUDesc:
		return text(&h.CPUDesc)
	case featureCPUID:
		return text(&h.CPUID)
	case featureCPUCount:
		return func(c *codec) { u32(c, &h.CPUsAvailable); u32(c, &h.CPUsOnline) }, h.CPUsAvailable != 0
	case featureCmdline:
		return func(c *codec) { list(c, &h.Cmdline, 4, c.text) }, len(h.Cmdline) > 0
	case featureEventDesc:
		return h.codeEventNames, true
	case featureBranchStack:
		return func(*codec) {}, slices.ContainsFunc(h.Events, func(e *Event) bool { return e.Attr.SampleType&FieldBranchStack != 0 })
	case featurePMUs:
		return func(c *codec) {
			list(c, &h.PMUs, 8, func(p *PMU) { u32(c, &p.Type); c.text(&p.Name) })
		}, len(h.PMUs) > 0
	case featureGroups:
		return func(c *codec) {
			list(c, &h.Groups, 12, func(g *Group) { c.text(&g.Name); u32(c, &g.Leader); u32(c, &g.Size) })
			free := 0 // the first event that is in no group yet
			h.Groups = slices.DeleteFunc(h.Groups, func(g Group) bool {
				if g.Leader < free || g.Size <= 0 || g.Size > len(h.Events)-g.Leader {
					return true
				}
				free = g.Leader + g.Size
				return false
			})
		}, len(h.Groups) > 0
	case featureSampleTime:
		return func(c *codec) { u64(c, &h.FirstSample); u64(c, &h.LastSample) }, h.LastSample != 0
	case featureBPFPrograms:
		return h.codeBPFPrograms, len(h.BPFPrograms) > 0
	case featureBTF:
		return func(c *codec) {
			more(c, &h.BTF, 8, func(b *BTF) { u32(c, &b.ID); c.blob(&b.Data, c.count(4, len(b.Data), 1)) })
		}, len(h.BTF) > 0
	case featureCompressed:
		return func(c *codec) {
			h.Compressed = true
			// Version, algorithm, level, ratio, and the most that one record inflates to, in whole pages.
			for _, v := range []uint32{0, 1, 1, 1, 4 * (maxRecordSize + 1)} {
				u32(c, &v)
			}
		}, h.Compressed
	case featureClock:
		return func(c *codec) {
			version := 1
			u32(c, &version)
			u32(c, &h.Clock.ID)
			u64(c, &h.Clock.Wall)
			u64(c, &h.Clock.Time)
		}, h.Clock.Wall != 0
	case featureHybrid:
		return func(c *codec) {
			list(c, &h.Hybrid, 8, func(k *CoreKind) { c.text(&k.PMU); c.text(&k.CPUs) })
		}, len(h.Hybrid) > 0
	case featureKallsyms:
		return func(c *codec) {
			text := h.Kallsyms
			c.blob(&text, c.count(4, len(text), 1))
			if !c.writing {
				h.Kallsyms = append(h.Kallsyms, text...)
			}
		}, len(h.Kallsyms) > 0
	case featureRuns:
		return func(c *codec) { more(c, &h.Runs, runSize, func(r *Run) { r.code(c) }) }, len(h.Runs) > 0
	}
	return nil, false
}

// more is like list, but adds to what was read before: a pipe can bring a feature more than once.
func more[T any](c *codec, items *[]T, minItemSize int, item func(*T)) {
	if c.writing {
		list(c, items, minItemSize, item)
		return
	}
	var added []T
	list(c, &added, minItemSize, item)
	*items = append(*items, added...)
}

func (h *Header) codeBPFPrograms(c *codec) {
	const prefix = 16
	more(c, &h.BPFPrograms, prefix, func(p *[]byte) {
		size := len(*p)
		if !c.writing {
			size = prefix
			if len(c.buf) >= prefix {
				size = int(min(prefix+uint64(c.u32(c.buf))+uint64(c.u32(c.buf[4:])), uint64(len(c.buf)+1)))
			}
		}
		c.blob(p, size)
	})
}

// codeBuildIDs moves the table of build ids, which is a run of records.
func (h *Header) codeBuildIDs(c *codec) {
	if c.writing {
		for i := range h.BuildIDs {
			c.buf = h.appendRecord(c.buf, &h.BuildIDs[i], Origin{})
		}
		return
	}
	for len(c.buf) > 0 {
		if len(c.buf) < recordHeaderSize || c.u16(c.buf[6:]) < recordHeaderSize {
			c.short = true
			return
		}
		if data := c.span(int(c.u16(c.buf[6:]))); data != nil {
			c.short = !h.addBuildID(h.record(data)) || c.short
		}
	}
}

func (h *Header) addBuildID(r Record) bool {
	var id FileID
	c := h.reading(r.Data[recordHeaderSize:])
	id.code(c, &r)
	if !c.short {
		h.BuildIDs = append(h.BuildIDs, id)
	}
	return !c.short
}

// codeEventNames moves a second description of the events, in the same order, which adds their names.
func (h *Header) codeEventNames(c *codec) {
	n, attrSize := c.count(4, len(h.Events), attrSizeFirst), 0
	if c.writing {
		attrSize = h.attrSize()
	}
	u32(c, &attrSize)
	for i := range min(n, len(h.Events)) {
		var e Event
		if c.writing {
			e = *h.Events[i]
		}
		e.Attr.code(c, attrSize)
		ids := c.count(4, len(e.IDs), 8)
		c.text(&e.Name)
		c.words(&e.IDs, ids)
		if c.short {
			return
		}
		h.Events[i].Name = e.Name
	}
}

func (h *Header) attrSize() (size int) {
	for _, e := range h.Events {
		size = max(size, e.Attr.size())
	}
	return size
}
