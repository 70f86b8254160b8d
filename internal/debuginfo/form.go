package debuginfo

// form is the encoding of an attribute's value.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

// format is what the sizes of forms depend on.
type format struct {
	version    uint8
	addrSize   uint8
	offsetSize uint8
}

const variableSize = -1

func (f format) sizeOf(form form) int {
	switch form {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formAddr:
		return int(f.addrSize)
	case formRefAddr:
		if f.version == 2 {
			return int(f.addrSize)
		}
		return int(f.offsetSize)
	case formStrp, formLineStrp, formSecOffset, formStrpSup, formGNURefAlt, formGNUStrpAlt:
		return int(f.offsetSize)
	}
	return variableSize
}

// value is an attribute as it is stored. The zero value stands for one that is absent.
type value struct {
	form form
	n    uint64 // the number, offset or index; or the length of a block or an inline string
	at   int    // where the bytes of a block or an inline string start
}

func (v value) present() bool { return v.form != 0 }

func (v value) isBlock() bool {
	return v.form == formExprloc || v.form == formBlock1 || v.form == formBlock || v.form == formBlock2 || v.form == formBlock4
}

func (v value) isConstant() bool {
	switch v.form {
	case formData1, formData2, formData4, formData8, formSdata, formUdata, formImplicitConst:
		return true
	}
	return false
}

func (v value) isLocalRef() bool { return formRef1 <= v.form && v.form <= formRefUdata }

// value reads a value of any form. One that is unknown has no known length, so the reader fails.
func (r *reader) value(form form, f format) value {
	for form == formIndirect {
		form = readForm(r)
	}
	v := value{form: form}
	switch form {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.n = r.uleb()
		return v
	case formSdata:
		v.n = uint64(r.sleb())
		return v
	case formString:
		v.at = r.pos
		v.n = uint64(len(r.cstring()))
		return v
	case formFlagPresent:
		v.n = 1
		return v
	case formExprloc, formBlock:
		v.n = r.uleb()
	case formBlock1:
		v.n = uint64(r.u8())
	case formBlock2:
		v.n = r.uint(2)
	case formBlock4:
		v.n = r.uint(4)
	case formData16:
		v.n = 16
	default:
		if size := f.sizeOf(form); size == variableSize {
			r.fail()
		} else {
			v.n = r.uint(uint8(size))
		}
		return v
	}
	v.at = r.pos
	r.skip(v.n)
	if r.failed {
		return value{}
	}
	return v
}

func readForm(r *reader) form { return form(min(r.uleb(), 0xffff)) }
