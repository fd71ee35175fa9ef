from excelnn.cli import main

main()
