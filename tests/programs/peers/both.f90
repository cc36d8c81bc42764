! PAPI's and LIKWID's Fortran calls, with literal names and with names padded with blanks.
program both
    use likwid
    implicit none
    character(len=40) :: padded = "inner"
    integer :: begun, got, ended, again, stopped, events = 4, calls, i
    double precision :: counts(4), seconds

    call likwid_markerInit()
    call likwid_markerRegisterRegion("inner")
    call PAPIf_hl_region_begin("outer   ", begun)
    do i = 1, 4
        call likwid_markerStartRegion(padded)
        call likwid_markerStopRegion("inner")
        if (i == 1) call likwid_markerResetRegion(padded)
    end do
    call PAPIf_hl_read("outer   ", got)
    call PAPIf_hl_region_end("outer   ", ended)
    call PAPIf_hl_region_end("outer   ", again)
    call PAPIf_hl_stop(stopped)
    call likwid_markerGetRegion(padded, events, counts, seconds, calls)
    call likwid_markerClose()
    print '(*(i0,:,1x))', begun, got, ended, again, stopped, events, calls
end program
