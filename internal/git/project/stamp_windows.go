package project

import (
	"fmt"
	"os"
	"syscall"
)

func stamp(dir string) string {
	d, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer d.Close()

	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(d.Fd()), &info) != nil {
		return ""
	}

	index := uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
	if index == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", index, info.CreationTime.Nanoseconds())
}
