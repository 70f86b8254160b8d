package perfdata

import "bytes"

// Mmap says that a process, or with [ModeKernel] the kernel, has mapped something.
type Mmap struct {
	Mode        CPUMode
	PID, TID    int32
	Start, Size uint64
	Offset      uint64 // in the file; for the kernel, the address of the symbol whose name ends Path
	Path        string
	Data        bool // not executable

	// Short selects the first form of the record, which lacks the fields below. perf uses it for the kernel.
	Short bool
	Inode Inode // zero if there is a build id
	// BuildID is set with perf record --buildid-mmap. One of 32 bytes, longer than perf has room for, is the SHA-256
	// of a file that has no build id. That is stored after the path, where perf does not look.
	BuildID     BuildID
	Prot, Flags uint32
}

// Inode identifies a file on the machine that made the recording.
type Inode struct {
	Major, Minor uint32
	Number       uint64
	Generation   uint64 // zero for a mapping that is older than the recording
}

const (
	maxBuildID = 20
	digestSize = 32
	digestMark = "\x00sha256:"
)

func (m *Mmap) code(c *codec, r *Record) {
	r.is(c, TypeMmap2)
	if m.Short {
		r.is(c, TypeMmap)
	}
	r.mode(c, &m.Mode)
	r.flag(c, miscMmapData, &m.Data)
	u32(c, &m.PID)
	u32(c, &m.TID)
	u64(c, &m.Start)
	u64(c, &m.Size)
	u64(c, &m.Offset)
	if !m.Short {
		hasID := m.BuildID != "" && len(m.BuildID) != digestSize
		r.flag(c, miscMmapBuildID, &hasID)
		if hasID {
			var id [4 + maxBuildID]byte
			id[0] = byte(copy(id[4:], m.BuildID))
			c.array(id[:])
			m.BuildID = BuildID(id[4:][:min(id[0], maxBuildID)])
		} else {
			u32(c, &m.Inode.Major)
			u32(c, &m.Inode.Minor)
			u64(c, &m.Inode.Number)
			u64(c, &m.Inode.Generation)
		}
		u32(c, &m.Prot)
		u32(c, &m.Flags)
	}
	m.codePath(c)
}

func (m *Mmap) codePath(c *codec) {
	if c.writing {
		path := m.Path
		if len(m.BuildID) == digestSize {
			path += digestMark + string(m.BuildID)
		}
		c.name(&path)
		return
	}
	stored := c.buf
	c.name(&m.Path)
	digest, marked := bytes.CutPrefix(stored[len(m.Path):], []byte(digestMark))
	if marked && len(digest) >= digestSize {
		m.BuildID, m.Inode = BuildID(digest[:digestSize]), Inode{}
	}
}

// FileID gives the build id of a file. It is an entry of [Header.BuildIDs], and in a pipe a record too.
type FileID struct {
	Mode CPUMode
	PID  int32 // of the virtual machine, or -1 for the host
	Path string
	ID   BuildID
}

func (f *FileID) code(c *codec, r *Record) {
	r.is(c, TypeBuildID)
	r.mode(c, &f.Mode)
	u32(c, &f.PID)
	sized := true
	r.flag(c, miscBuildIDSize, &sized)
	var id [maxBuildID + 4]byte
	id[maxBuildID] = byte(copy(id[:maxBuildID], f.ID))
	c.array(id[:])
	size := min(id[maxBuildID], maxBuildID)
	if !sized {
		// Old versions pad a short id with zeros. Linkers make ids of whole 32-bit words.
		for size = maxBuildID; size > 0 && [4]byte(id[size-4:]) == [4]byte{}; {
			size -= 4
		}
	}
	f.ID = BuildID(id[:size])
	c.name(&f.Path)
	if c.writing {
		c.span(4) // perf 7 takes only whole words from a pipe
	}
}

// Comm says that a thread has a new name.
type Comm struct {
	PID, TID int32
	Name     string
	Exec     bool // because it runs a new program; set by Linux 3.16 and later
}

func (m *Comm) code(c *codec, r *Record) {
	r.is(c, TypeComm)
	r.flag(c, miscCommExec, &m.Exec)
	u32(c, &m.PID)
	u32(c, &m.TID)
	c.name(&m.Name)
}

// Fork says that a thread has started. It is the first of a new process if PID and ParentPID differ.
type Fork struct {
	PID, ParentPID int32
	TID, ParentTID int32
	Time           uint64
	// Synthesized marks a thread that is older than the recording. It does not inherit its parent's mappings.
	Synthesized bool
}

func (f *Fork) code(c *codec, r *Record) {
	r.is(c, TypeFork)
	r.flag(c, miscForkExec, &f.Synthesized)
	u32(c, &f.PID)
	u32(c, &f.ParentPID)
	u32(c, &f.TID)
	u32(c, &f.ParentTID)
	u64(c, &f.Time)
}

// Exit says that a thread is ending. Samples of its last steps in the kernel can follow.
type Exit Fork

func (e *Exit) code(c *codec, r *Record) {
	(*Fork)(e).code(c, r)
	r.is(c, TypeExit)
}

// Namespaces lists the namespaces that a thread is in.
type Namespaces struct {
	PID, TID int32
	Links    []Namespace // network, UTS, IPC, PID, user, mount, cgroup
}

// Namespace identifies a namespace, as stat does for the links in /proc/PID/ns.
type Namespace struct{ Device, Inode uint64 }

// Mount returns the mount namespace, or zero.
func (n *Namespaces) Mount() Namespace {
	const index = 5
	if len(n.Links) <= index {
		return Namespace{}
	}
	return n.Links[index]
}

func (n *Namespaces) code(c *codec, r *Record) {
	r.is(c, TypeNamespaces)
	u32(c, &n.PID)
	u32(c, &n.TID)
	resize(c, &n.Links, c.count(8, len(n.Links), 16))
	for i := range n.Links {
		u64(c, &n.Links[i].Device)
		u64(c, &n.Links[i].Inode)
	}
}

// DeferredChain is the user part of the call chains that end in [ContextUserDeferred] and its cookie. The kernel
// writes it when the thread next returns to user space.
type DeferredChain struct {
	Cookie    uint64
	Callchain []uint64
}

func (d *DeferredChain) code(c *codec, r *Record) {
	r.is(c, TypeCallchainDeferred)
	u64(c, &d.Cookie)
	c.words(&d.Callchain, c.count(8, len(d.Callchain), 8))
}
