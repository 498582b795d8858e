#!/bin/sh
pg_dump shop >backup.sql
